"""What a project is. Immutable values that import nothing else of ours."""
