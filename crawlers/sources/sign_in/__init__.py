"""Sources behind a sign-in form.

`account` has what the person gives and what is kept between visits, `pages` reads a site's forms and signs, `sending`
signs in, and `signed_in` decides when to.
"""
