//! The page's map of the sections, and their figures.

use maud::{Markup, html};

use crate::inference::legend::Model;
use crate::present::html::svg::TimePlots;
use crate::present::ruler::Ruler;
use crate::results::report::{Report, Section};

pub(super) fn sections(report: &Report, model: Option<&Model>, ruler: &Ruler) -> Markup {
    html! {
        @if report.sections.len() > 1 {
            h2 { "Sections" }
            figure {
                h3 { "What plays" span { "the taller, the more; repeats share a letter" } }
                (TimePlots::new(report, ruler).sections())
            }
            div.wide {
                table.sections {
                    tr {
                        th { "Section" } th { "From" }
                        @for (name, unit) in Section::titles(model) { th { (name) small { (unit) } } }
                    }
                    @for section in &report.sections {
                        tr {
                            @let [letter, name] = section.title();
                            th { span.letter { (letter) } (name) }
                            td { (ruler.place(section.start_s)) }
                            @for cell in section.cells(model) { td { (cell.as_deref().unwrap_or("–")) } }
                        }
                    }
                }
            }
        }
    }
}
