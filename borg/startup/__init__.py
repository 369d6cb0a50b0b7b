"""Makes a hook's process start quickly. No other process uses these short cuts, and none of them changes a result."""
