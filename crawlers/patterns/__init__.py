"""The pattern method: marks -> node-lists -> minimal DAFSA -> cheapest path.

Learning starts at `learn`. `marks` has the marked rows, and `tokens` counts what the unmarked ones show. `generalise`
and `connectors` make node-lists of both, which `dafsa` compiles. `separators`, `score` and `profiles` learn what each
field's values are like, and `model` holds the outcome and its stored form.

Reading a row starts at `cutting`. `match` walks the graph, `search` finds its cheapest paths, and `checks` decides
whether the best can be published, with the help of `brackets`. `advice` and `draw` serve the screens.

Lists go through the same graph. `list_learning` turns their examples into plain ones, with `list_separators` and
`list_entries`, and `list_cutting` splits what the graph has cut, by the rules in `items`.

Each rule's constant stands, with its reason, at the top of the one module that applies it.
"""
