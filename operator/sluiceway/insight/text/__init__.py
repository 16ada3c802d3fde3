"""How amounts, names and stored messages are put into sentences. Nothing here decides what an answer says."""
