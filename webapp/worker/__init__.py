"""The crawler application.

The `scheduler` keeps the time. It gives due crawlers to the `dispatcher`, which runs them in a `pool`, or, while there
are `workers` on other machines, to the `shared_queue`. `jobs` lists what is done besides running crawlers.
"""
