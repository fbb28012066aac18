"""Language models. Each client imports its SDK when it is first used."""
