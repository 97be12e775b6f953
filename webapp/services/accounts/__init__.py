"""Who may come in: accounts, invitations and tokens."""
