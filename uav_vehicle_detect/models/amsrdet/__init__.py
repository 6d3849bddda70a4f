"""AMSRDet, the visible and thermal detector. Equation and table numbers are the paper's."""
