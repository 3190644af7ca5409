"""A talk as slides to take away. One HTML deck is printed as PDF, or measured for PowerPoint."""
