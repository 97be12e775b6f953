"""Turns a table's columns into fields: which are worth one, and their names, types and order.

fields        the steps, from top to bottom
clues         what one column is called, how it is set, and its type
wording       what its own words give away
markup_names  the class names that say what an element holds
clutter       constants, buttons, counters and repetitions
date_columns  a date that stands in several columns, and a date and a time that stand in one
main_columns  the title, the date and the time
chosen_names  the names that a person has for their fields
"""
