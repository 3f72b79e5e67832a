"""The study of the water-cycle system as documents."""
