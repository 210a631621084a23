"""What the rules of the suite are written with."""
