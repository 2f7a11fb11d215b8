"""Engine work in a child process: `worker` is the window's side, `child` the other."""
