"""Lustre: read a program, simulate it and prove its properties."""
