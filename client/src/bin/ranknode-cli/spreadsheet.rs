//! What spreadsheets do to text in a cell, for `top`, which writes CSV, and `load`, which reads it.

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

const GROUP_SEPARATORS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];

const ERROR_VALUES: [&str; 7] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];

/// Whether a cell with this text gets an apostrophe in front, which says that the rest is exact.
///
/// A spreadsheet would run a cell that starts like a formula, and `load` would trim spaces or doubt an id. A text that
/// starts with an apostrophe gets one too, which lets a program take exactly one off again.
pub fn needs_guard(text: &str) -> bool {
    text.starts_with('\'')
        || text.starts_with(FORMULA_STARTS)
        || text.trim() != text
        || looks_rewritten(text)
}

/// The exact text of a cell that has such an apostrophe.
pub fn without_guard(cell: &str) -> Option<&str> {
    cell.strip_prefix('\'').filter(|text| needs_guard(text))
}

/// Whether it is what a spreadsheet makes of an id: `7.6561E+16`, `1501.0`, `1,501` or `#N/A`.
pub fn looks_rewritten(text: &str) -> bool {
    let number = text.strip_prefix('-').unwrap_or(text);
    let is_decimal = |text: &str| text.splitn(2, ['.', ',']).all(is_digits);
    let is_scientific = number.split_once(['e', 'E']).is_some_and(|(mantissa, exponent)| {
        // A hexadecimal id may have an `e` too, but neither a sign nor a point.
        let power = exponent.strip_prefix('+').or((!is_digits(mantissa)).then_some(exponent));
        is_decimal(mantissa) && power.is_some_and(is_digits)
    });
    let is_grouped = |digits: &str| {
        let mut groups = digits.split(GROUP_SEPARATORS);
        digits.contains(GROUP_SEPARATORS)
            && groups.next().is_some_and(|first| is_digits(first) && first.len() <= 3)
            && groups.all(|group| group.len() == 3 && is_digits(group))
    };
    let whole = number.strip_suffix(".00").or(number.strip_suffix(",00")).unwrap_or(number);
    is_scientific
        || is_grouped(whole)
        || without_zero_fraction(number).is_some()
        || ERROR_VALUES.contains(&text)
}

/// The digits before the point of a number such as `12.0` or `12,00`.
pub fn without_zero_fraction(number: &str) -> Option<&str> {
    let (whole, fraction) = number.split_once(['.', ','])?;
    (is_digits(whole) && !fraction.is_empty() && fraction.bytes().all(|byte| byte == b'0'))
        .then_some(whole)
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_spreadsheet_writes_looks_rewritten() {
        for id in [
            "7.6561E+16",
            "7,6561E+16",
            "1e+21",
            "-1.5e16",
            "1501.0",
            "1,501,000",
            "1.501",
            "1\u{a0}501",
            "1,501.00",
            "#N/A",
        ] {
            assert!(looks_rewritten(id), "{id}");
        }
        for id in ["76561198000000001", "12e4567", "007", "1.5", "10.0.0.0", "1,5", "#1", "e+1"] {
            assert!(!looks_rewritten(id), "{id}");
        }
    }

    #[test]
    fn only_an_apostrophe_that_guards_something_is_taken_off() {
        assert_eq!(
            ["'=1", "''tis", "'ann ", "'tis"].map(without_guard),
            [Some("=1"), Some("'tis"), Some("ann "), None]
        );
    }
}
