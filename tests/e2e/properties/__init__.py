"""Random scripts of file and git operations, and the rules that their results must obey."""
