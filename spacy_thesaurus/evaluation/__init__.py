"""The paper's experiment: take terms out of a thesaurus, and see where they are placed."""
