// The syntax of what follows `#pragma opi`. All clauses share one shape, and the table in
// opi/clauses.cpp says what each takes. A value is an expression of the language around the
// directive, which that language's front end reads; here it is only a balanced run of tokens.
parser grammar Opi;

options { tokenVocab = Tokens; }

directive : clauses+=clause (','? clauses+=clause)* EOF ;

clause : id=(Identifier | 'kernel' | 'parallel') list=arguments? ;

arguments : '(' (items+=argument (',' items+=argument)*)? ')' ;

argument : (key=atom ':')? content=value ;

value : pieces+=piece+ ;

piece : word=atom | list=arguments | '?' value ':' ;

atom : ~('(' | ')' | ',' | ':' | '?') ;
