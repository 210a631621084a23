"""The contract with adapters: one signature for each operation."""
