"""Packs: the parts of a home that tagging needs, in one file."""
