"""From a transition system to SMT-LIB: cones of influence, terms and unrollings."""
