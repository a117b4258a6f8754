//! The catalog of mistakes, from which the manual's table is generated.

macro_rules! catalog {
    ($($kind:ident $code:literal $text:literal;)*) => {
        /// What sort of mistake a mapping has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum MistakeKind {
            $(#[doc = $text] $kind,)*
        }

        impl MistakeKind {
            /// In the order of the manual.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its stable name, such as `unknown_field`.
            pub fn code(self) -> &'static str {
                match self { $(Self::$kind => $code,)* }
            }

            /// When the checker reports it.
            pub fn description(self) -> &'static str {
                match self { $(Self::$kind => $text,)* }
            }
        }
    };
}

catalog! {
    Syntax "syntax"
        "The text is not STL.";
    UnknownField "unknown_field"
        "A path names nothing in its schema.";
    UnknownFunction "unknown_function"
        "No function, or no version of the library, has that name.";
    UnknownParameter "unknown_parameter"
        "A GEN expression uses a name that is not one of the function's parameters.";
    UnknownModel "unknown_model"
        "IMPUTE names a trained model that is not at hand.";
    UnboundTarget "unbound_target"
        "No command gives a target field its value.";
    UnreadSource "unread_source"
        "A source field is neither read nor deleted.";
    BoundTwice "bound_twice"
        "Two commands give one target field its first value.";
    DefinedTwice "defined_twice"
        "A function or a parameter has two definitions.";
    MisplacedCommand "misplaced_command"
        "The command cannot stand there, as when it changes a field that has no value yet.";
    WrongType "wrong_type"
        "A value does not have the type that a command, a function or the target needs.";
    WrongArguments "wrong_arguments"
        "A function gets too few or too many arguments.";
    MayBeNull "may_be_null"
        "A value may be null, and its target does not allow that.";
    UncoveredSymbols "uncovered_symbols"
        "Some of an enum's symbols have no place in the target.";
    InvalidLink "invalid_link"
        "LINK or NULLS lists null, a value twice, or one that cannot occur.";
    InvalidRegex "invalid_regex"
        "A regular expression does not compile, or has the wrong number of groups.";
    NoMatch "no_match"
        "The mapping says MATCH NONE, so it does not run.";
    TooLarge "too_large"
        "The mapping is past one of the limits of STL.";
}
