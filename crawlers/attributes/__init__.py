"""Fields whose values stand in the markup: links, pictures and attributes.

Such a value is taken whole, so it needs no pattern. What is learned is which of a row's values is the field's.

    traits    what is compared of two values: words, icon, place and the shape of the address
    choice    what is known of each field, and how it chooses among a row's values
    learning  from marked rows, with the unmarked ones as evidence, to that knowledge
    columns   which column of the marked table a column of another is
    pages     the values of a page's rows, and marks on a page's elements

`crawlers.attribute_values` finds the values. The dataclasses here are stored with the extractor.
"""
