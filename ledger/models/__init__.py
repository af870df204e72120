"""Features, forecasters and backtests."""
