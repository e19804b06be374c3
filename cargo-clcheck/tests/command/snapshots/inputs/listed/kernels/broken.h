float scaled(float x) { return x * factor; }
