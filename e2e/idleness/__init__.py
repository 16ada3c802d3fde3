"""Checking that nothing idles without a reason, from the stored objects alone. No code here is Sluiceway's own."""
