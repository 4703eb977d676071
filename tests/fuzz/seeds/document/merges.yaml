a: &a {x: 1, y: [2, ~]}
b:
  <<: [*a]
  x: !!str "\u00e9\n"
  ? z
  : |
    two
    lines
