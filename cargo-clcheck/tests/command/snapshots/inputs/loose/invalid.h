#define AT(v, i) v[i + ofset]
#define TWICE(v, i) (AT(v, i) * 2)

float first(float4 v) { return v.q; }
