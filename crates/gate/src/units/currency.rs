//! The unit table counts all money alike, since no rate converts it, so currencies are told apart here.

const CODES: &str =
    "USD EUR GBP JPY CHF CAD AUD NZD CNY HKD SGD INR KRW BRL MXN SEK NOK DKK PLN CZK HUF ZAR RUB";

/// The currency that `text` names by its code in capitals, if it names just one.
pub fn currency_in(text: &str) -> Option<&'static str> {
    let words = text.split(|it: char| !it.is_alphanumeric());
    let mut codes = words.filter_map(|word| CODES.split(' ').find(|code| *code == word));
    codes.next().filter(|first| codes.all(|it| it == *first))
}
