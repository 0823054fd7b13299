" ParaC
if exists("b:current_syntax")
  finish
endif

syntax include @paracOpi syntax/opi.vim
unlet b:current_syntax

syntax keyword paracKeyword kernel
syntax keyword paracType bool char uchar short ushort int uint long ulong float8_e4m3
syntax keyword paracType float8_e5m2 half bfloat16 float double signed unsigned void _Bool
syntax keyword paracModifier const static inline in out inout optional strided
syntax keyword paracControl if else for while do break continue return parallel sizeof
syntax keyword paracConstant true false INFINITY NAN
syntax keyword paracBuiltIn min max abs clamp popcount clz isnan isinf isfinite signbit sqrt
syntax keyword paracBuiltIn rsqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p logaddexp logb
syntax keyword paracBuiltIn pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh
syntax keyword paracBuiltIn atanh erf erfc tgamma lgamma floor ceil trunc round rint fmod
syntax keyword paracBuiltIn remainder fdim copysign nextafter fma fmin fmax ldexp fabs ilogb
syntax keyword paracBuiltIn scalbn nearbyint lround llround lrint llrint as_int as_uint
syntax keyword paracBuiltIn as_float as_long as_ulong as_double sort_key from_sort_key
syntax keyword paracBuiltIn atomic_add atomic_min atomic_max atomic_exchange require assert
syntax keyword paracBuiltIn printf
syntax match paracNumber "\v%(<\d|\.\d)%([eEpP][+-]|[[:alnum:]_.])*"
syntax region paracString start=+"+ skip=+\\.+ end=+"+ oneline
syntax region paracString start=+'+ skip=+\\.+ end=+'+ oneline
syntax region paracComment start="//" skip="\\$" end="$" contains=@Spell
syntax region paracComment start="/\*" end="\*/" contains=@Spell
syntax match paracInclude "^\s*#\s*include\>.*" contains=paracComment
syntax region paracPragma matchgroup=paracInclude start="^\s*#\s*pragma\s\+opi\>" skip="\\$" end="$"
      \ contains=@paracOpi

highlight default link paracKeyword Keyword
highlight default link paracType Type
highlight default link paracModifier StorageClass
highlight default link paracControl Statement
highlight default link paracConstant Constant
highlight default link paracBuiltIn Function
highlight default link paracNumber Number
highlight default link paracString String
highlight default link paracComment Comment
highlight default link paracInclude PreProc

let b:current_syntax = "parac"
