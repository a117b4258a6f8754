//! Chooses a scalar's type by its own values. Text gets one only where no other reading fits.

use compound_schema::Path;
use compound_schema::model::TimeUnit;
use compound_stl::spelling::{Century, DecimalMark};

use super::decide::TypeChooser;
use super::example_value::ExampleValue;
use super::{Doubt, Scalars, hints};
use crate::error::Remedy;
use crate::file::MarkEvidence;
use crate::inferred_type::{InferredKind, InferredType, RawForm, RawSpelling};
use crate::marker::is_infinity;
use crate::{ColumnType, DataFileError};

type Typed = Option<(InferredKind, Option<RawSpelling>)>;

impl TypeChooser<'_> {
    pub(super) fn scalar(
        &mut self,
        scalars: &Scalars,
        declared: Option<&InferredKind>,
        path: &Path,
    ) -> InferredType {
        let has_text = scalars.texts.count > 0 || !scalars.given_markers.is_empty();
        let form = match (scalars.has_unquoted, has_text) {
            (true, true) => RawForm::Mixed,
            (true, false) => RawForm::Typed,
            (false, _) => RawForm::Text,
        };
        let doubts = self.doubts.len();
        let typed = match (scalars.given, declared) {
            (Some(given), _) => self.given(scalars, given, path),
            (_, Some(InferredKind::Text(_) | InferredKind::Record(_))) => None,
            (_, Some(InferredKind::Double)) if form != RawForm::Typed => {
                Some((InferredKind::Double, None))
            }
            (_, Some(kind)) if kind.is_moment() => match scalars.first_text.as_deref() {
                Some(ExampleValue { quoted, position }) => {
                    let kind = kind.name();
                    self.warnings.push(format!(
                        "{path} is text because {quoted} ({position}) is no ordinary {kind}"
                    ));
                    None
                }
                None => Some((kind.clone(), None)),
            },
            (_, Some(kind)) if !scalars.given_markers.is_empty() => {
                return InferredType::new(kind.clone(), form);
            }
            (_, Some(kind)) => return InferredType::new(kind.clone(), RawForm::Typed),
            (None, None) => self.proved(scalars, path),
        };
        let Some((kind, spelling)) = typed else {
            self.doubts.truncate(doubts);
            if let (Some(word), None, None) = (scalars.null_word, scalars.given, declared) {
                self.warnings.push(format!(
                    "{path} is text, so {word:?} in it is too; --nulls makes it null"
                ));
            }
            return match form {
                RawForm::Text if scalars.given.is_none() => {
                    InferredType::new(scalars.texts.kind(self.setting.finds_enums), form)
                }
                RawForm::Text => InferredType::new(InferredKind::Text(None), form),
                _ => InferredType::new(InferredKind::Text(None), RawForm::Mixed),
            };
        };
        // A file that declares its types has a null of its own, so its NaN is a value.
        let is_value = |marker: &&String| declared.is_some() || is_infinity(marker.trim());
        if let Some(value) = scalars.usual_markers.iter().find(is_value) {
            self.warnings.push(format!("{path} holds {value:?}, which counts as null"));
        }
        InferredType {
            markers: scalars.usual_markers.clone(),
            spelling,
            is_in_doubt: self.doubts.len() > doubts,
            ..InferredType::new(kind, form)
        }
    }

    /// `None` for text.
    fn proved(&mut self, scalars: &Scalars, path: &Path) -> Typed {
        let Scalars { values, numbers, moments, booleans, yeses, noes, .. } = scalars;
        // NO alone is as likely a country.
        let truths = booleans + if *yeses > 0 && *noes > 0 { yeses + noes } else { 0 };
        let counts =
            [(numbers.count, "numbers"), (moments.count, "dates or times"), (truths, "booleans")];
        let (count, what) = counts.into_iter().max()?;
        if count < *values || count == 0 {
            self.warnings.extend(hints::about_text(path, scalars, count, what));
            return None;
        }
        let takes_commas = self.setting.marks == MarkEvidence::Semicolons
            || self.setting.options.decimal_mark.is_some();
        if let Some(ExampleValue { quoted, position }) =
            numbers.look_alike(takes_commas).or(moments.look_alike.as_deref())
        {
            self.warnings.push(format!(
                "{path} is text because values like {quoted} ({position}) need not be {what}; --column-type says that they are"
            ));
            return None;
        }
        let typed = match count {
            _ if numbers.count == count => self.number(scalars, path),
            _ if moments.count == count => self.moment(scalars, path),
            _ => Some((InferredKind::Boolean, None)),
        };
        if typed.is_none() {
            self.warnings.push(format!(
                "{path} is text because no one type and spelling fits all of its {what}"
            ));
        }
        typed
    }

    fn given(&mut self, scalars: &Scalars, given: ColumnType, path: &Path) -> Typed {
        let unit = TimeUnit::Micros;
        let typed = match given {
            ColumnType::String => return None,
            ColumnType::Boolean => Some((InferredKind::Boolean, None)),
            ColumnType::Integer | ColumnType::Number => self.number(scalars, path),
            _ => self.moment(scalars, path).map(|(kind, spelling)| match (kind, given) {
                (InferredKind::Date, ColumnType::Timestamp) => {
                    (InferredKind::Timestamp { unit, local: true }, spelling)
                }
                (_, ColumnType::Time) if scalars.values == 0 => {
                    (InferredKind::Time(unit), spelling)
                }
                (kind, _) => (kind, spelling),
            }),
        };
        let typed =
            typed.filter(|(kind, _)| kind.name() == given.name() && scalars.first_text.is_none());
        if typed.is_none() {
            self.refuse_given_type(scalars, path);
        }
        typed
    }

    pub(super) fn refuse_given_type(&mut self, scalars: &Scalars, path: &Path) {
        let given = scalars.given.map(ColumnType::name).unwrap_or_default();
        let error = match scalars.first_text.as_deref() {
            Some(ExampleValue { quoted, position }) => {
                DataFileError::at(*position, format!("{quoted} in {path} is no {given}"))
            }
            None => {
                DataFileError::new(format!("the type {given} does not hold every value of {path}"))
            }
        };
        self.misfit.get_or_insert(error.settled_by(Remedy::COLUMN_TYPE));
    }

    fn number(&mut self, scalars: &Scalars, path: &Path) -> Typed {
        let (numbers, marks) = (&scalars.numbers, scalars.numbers.marks());
        let mut mark = scalars.decimal_mark(self.setting.options);
        if let Some(unproved) = scalars.unproved_mark.as_deref() {
            self.doubt(Doubt::DecimalMark, unproved, path);
            mark = marks.first().copied();
        } else if let (None, Some(ambiguous), [_, _]) =
            (mark, numbers.ambiguous.as_deref(), &marks[..])
        {
            // A point is a point, except where a table's semicolons suggest that the comma is.
            let is_plain = !numbers.fit(DecimalMark::Point).needs_respelling;
            let has_semicolons = self.setting.marks == MarkEvidence::Semicolons;
            if !is_plain || has_semicolons {
                self.doubt(Doubt::DecimalMark, ambiguous, path);
            }
            mark = Some(if has_semicolons && !is_plain {
                DecimalMark::Comma
            } else {
                DecimalMark::Point
            });
        }
        self.warnings.extend(hints::about_numbers(path, scalars));
        let fit = numbers.fit(mark.filter(|mark| marks.contains(mark)).or(marks.first().copied())?);
        let kind = fit.kind(scalars.given == Some(ColumnType::Number))?;
        // Where the user says that it is a number, so is `007`.
        let needs_respelling = fit.needs_respelling || scalars.given.is_some();
        Some((kind, needs_respelling.then_some(RawSpelling::Number(mark))))
    }

    fn moment(&mut self, scalars: &Scalars, path: &Path) -> Typed {
        let (moments, orders) = (&scalars.moments, scalars.moments.orders());
        let (mut order, mut century) = (
            scalars.date_order(self.setting.options, self.setting.marks),
            self.setting.options.century,
        );
        if !orders.contains(&order.or(orders.first().copied())?) {
            return None;
        }
        if let (None, Some(ambiguous)) = (order, moments.ambiguous.as_deref()) {
            self.doubt(Doubt::DateOrder, ambiguous, path);
            order = orders.first().copied();
        }
        if let (None, Some(short)) = (century, moments.short_year.as_deref()) {
            self.doubt(Doubt::Century, short, path);
            century = Some(Century::POSIX);
        }
        Some((
            moments.kind()?,
            moments.needs_respelling.then_some(RawSpelling::Moment(order, century)),
        ))
    }

    fn doubt(&mut self, doubt: Doubt, example: &ExampleValue, path: &Path) {
        self.doubts.push(doubt.error(example.position, &example.quoted, path));
    }
}
