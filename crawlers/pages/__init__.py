"""Finds the rows of a web page, and the cells in them, from marks. The pattern graph then cuts fields out of cells.

Reading a page starts at `layout.Layout.find`, and learning at `learning.learn_layout`. From the bottom up:

    markup         whether two elements or texts are alike
    signs          icons and attributes that tell look-alikes apart
    columns        tables with a record in each column
    lists          how a container falls apart into rows: by siblings, or by lines
    unseen         which stretches a cell takes, where some are hidden or struck out
    styled_words   whether words in their own markup belong to the text around them
    ways           the way down from a row to an element in it
    cells          where in a row a field stands
    links          a row's own link and picture
    year_headings  the headings that give rows a year
    rows           a found row, and the plain Row that is made of it
    headings       cells above the rows, such as a day
    groups         several records under one heading
    strays         what stands in a list and fits no marked layout
    copies         rows that a page has twice, for small screens or a carousel
    dismissals     which rows go with one that is not a record
    item_cells     where in a row the items of a list stand
    layout         all that is learned of a page, and the rows that it finds
    extent         how far a marked record extends
    evidence       what the unmarked rows say for a layout
    learning       from marked records to a layout
    item_learning  the same for records with lists; `item_ways` learns each way to the items
    described      joining rows with schema.org records; `series` does so for records with one title

`likeliest` guesses the list before anything is marked, and `next_link` finds the way to the next page.
A layout is stored with its extractor, so the names of its dataclasses' fields are a stored format.
"""
