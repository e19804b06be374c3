#define LOG(...) printf(__VA_ARGS__)

inline float third(float x) { return x * 0.333; }
