"""A synthetic class to practise on. Nobody in it is real."""
