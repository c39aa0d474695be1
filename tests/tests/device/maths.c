// The C library's long double functions: eleven bits more than the f64 results that they judge.
#include <math.h>
#include <string.h>

static long double exact(const char *name, long double x, long double y) {
#define CASE(rust, value) if (!strcmp(name, #rust)) return value;
    CASE(floor, floorl(x)) CASE(ceil, ceill(x)) CASE(trunc, truncl(x)) CASE(round, roundl(x))
    CASE(fract, x - truncl(x)) CASE(round_ties_even, rintl(x)) CASE(abs, fabsl(x))
    CASE(min, fminl(x, y)) CASE(max, fmaxl(x, y)) CASE(copysign, copysignl(x, y))
    CASE(min_or_nan, isunordered(x, y) ? NAN : x < y || (x == y && signbit(x)) ? x : y)
    CASE(max_or_nan, isunordered(x, y) ? NAN : x > y || (x == y && signbit(y)) ? x : y)
    CASE(recip, 1 / x) CASE(div, x / y) CASE(sqrt, sqrtl(x)) CASE(rsqrt, 1 / sqrtl(x))
    CASE(hypot, hypotl(x, y)) CASE(exp, expl(x)) CASE(exp2, exp2l(x)) CASE(exp_m1, expm1l(x))
    CASE(ln, logl(x)) CASE(ln_1p, log1pl(x)) CASE(log2, log2l(x)) CASE(log10, log10l(x))
    CASE(powf, powl(x, y)) CASE(sin, sinl(x)) CASE(cos, cosl(x)) CASE(tan, tanl(x))
    CASE(asin, asinl(x)) CASE(acos, acosl(x)) CASE(atan, atanl(x)) CASE(atan2, atan2l(x, y))
    CASE(sinh, sinhl(x)) CASE(cosh, coshl(x)) CASE(tanh, tanhl(x)) CASE(erf, erfl(x))
    return 12345;
}

// The error of `result` in last places of a type with these limits of <float.h>. It is infinite
// if a NaN, an infinity or the sign of a zero is wrong.
double error_in_ulps(const char *name, double x, double y, double result, int digits, int max_exp) {
    long double value = exact(name, x, y), overflow = ldexpl(1, max_exp);
    if (isnan(value) || isnan(result)) return isnan(value) && isnan(result) ? 0 : INFINITY;
    int either_zero = x == 0 && y == 0 && (!strcmp(name, "min") || !strcmp(name, "max"));
    if (!signbit(value) != !signbit(result) && !either_zero) return INFINITY;
    if (isinf(value)) return value == result ? 0 : INFINITY;
    value = fminl(fabsl(value), overflow);
    int exponent = (int)fmaxl(logbl(value), 2 - max_exp);
    return fabsl(fminl(fabs(result), overflow) - value) / ldexpl(1, exponent + 1 - digits);
}
