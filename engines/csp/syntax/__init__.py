"""From text to a syntax tree: tokens, their meaning in context, and the grammar."""
