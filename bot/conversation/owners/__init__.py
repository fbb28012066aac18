"""What the library's owners see and do: gaps, their own answers, the glossary, notices and the digest."""
