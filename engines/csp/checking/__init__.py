"""Checking assertions: a breadth-first search of a process beside an observer.

`assertions` words the verdict; `claims` picks the observer, such as a specification's
`normal_form`; `strategy` runs the `plain` search or the `compiled` one; `explaining` and
`replaying` show what they found.
"""
