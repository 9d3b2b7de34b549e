"""Record types and settings. Every other shape (Arrow, SQL, the column reference) derives from these."""
