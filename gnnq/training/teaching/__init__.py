"""Learning beside a teacher, from simulated users or real ones (Chen et al. 2017)."""
