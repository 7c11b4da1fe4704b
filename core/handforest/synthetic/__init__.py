"""A renderer of people, hands and rooms, with exact labels, in depth and in colour.

Lengths are in metres and angles in degrees. In the world y is up, and the person faces along z.
"""
