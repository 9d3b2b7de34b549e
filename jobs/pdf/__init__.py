"""The gated path of a PDF: stored, then read by MinerU or by its text layer, then released to the stages."""
