"""The browser's model of the tree, and the change streams behind `watch` and `wait`."""
