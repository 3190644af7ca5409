"""From stored rows to estimates: which templates are pooled, and what is compared with what."""
