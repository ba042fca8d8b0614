"""DevTools-grade diagnosis: vitals, traces, heap snapshots and Lighthouse. Chromium only."""
