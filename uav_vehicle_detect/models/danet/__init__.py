"""DANet, the Dynamic AlignAir Network. Equation and table numbers are the paper's."""
