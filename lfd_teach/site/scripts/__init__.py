"""Code that a site hands to students. It runs before our package is there, so it imports none."""
