//! The macros with which a team's crate declares its Lua, its keys and its options.

/// Adds the Lua file of this name, which is beside the calling file, for an [`Operation`](crate::Operation).
///
/// The file returns one function. Other files of the crate get it with `require("CRATE.NAME")`.
#[macro_export]
macro_rules! lua {
    ($name:literal) => {
        $crate::internal::lua!(env!("CARGO_CRATE_NAME"), $name, concat!($name, ".lua"), true)
    };
}

/// Declares the keys that your Lua may use, each as `NAME: START, TYPE, PLACEMENT;`.
///
/// Lua gets the start as `ranknode.keys.NAME`, and appends an id if that ends with a colon. The type is `String`,
/// `Hash`, `List`, `Set` or `Zset`. The placement says which steps may use a key, so that on a Cluster it is
/// where they run, after an import too:
///
/// | placement | the start is followed by | the step is made with | `EraseUser` |
/// |---|---|---|---|
/// | `ByPlayer` | a player's id | `on_player` | deletes the key |
/// | `ByUser` | a user's id | `on`, with that id | deletes the key |
/// | `ById` | any other id | `on`, with that id | leaves it |
/// | `First` | anything, or nothing | `on_first` or `on_player` | leaves it |
#[macro_export]
macro_rules! keys {
    ($($name:ident: $start:literal, $type:ident, $placement:ident;)+) => {
        $($crate::internal::key_families!(@named concat!("own.", stringify!($name)), $start, $type, $placement);)+
    };
}

/// Declares the object of options that a method takes last. Each field becomes an `Option`.
///
/// ```
/// ranknode::options! {
///     /// The options of `SendGift`.
///     GiftOptions {
///         /// What the sender says.
///         greeting: String,
///     }
/// }
/// assert_eq!(GiftOptions::default().greeting, None);
/// ```
#[macro_export]
macro_rules! options {
    ($($declaration:tt)+) => {
        $crate::internal::options! {
            #[serde(crate = "::ranknode::internal::serde")]
            #[schemars(crate = "::ranknode::internal::schemars")]
            $($declaration)+
        }
    };
}
