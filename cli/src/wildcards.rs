//! `*.wav`, which Windows' shells hand over as it is. No name there can have a `*` or a `?`, so
//! those are the only wildcards, and `mix [final].wav` is just a name.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use clap::{Arg, ArgAction, Command, value_parser};
use songscore_engine::{is_hidden, reachable};
use wildmatch::WildMatch;

/// The call, with each path's matches in its place. An option that can be repeated is, once for
/// each. Any other option's value stays as it is, since a title can end in a question mark.
pub fn arguments(mut grammar: Command) -> Vec<OsString> {
    grammar.build();
    let (mut command, mut words) = (&grammar, env::args_os());
    let (mut call, mut has_options) = (Vec::from_iter(words.next()), true);
    while let Some(word) = words.next() {
        let text = word.to_str().filter(|_| has_options).unwrap_or_default();
        let (name, joined) = text.split_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
        let option = command.get_arguments().find(|option| takes_a_value(option, name));
        has_options &= text != "--";
        if let Some(subcommand) = command.find_subcommand(text) {
            command = subcommand;
            call.push(word);
        } else if let Some(option) = option {
            let is_a_list_of_paths = matches!(option.get_action(), ArgAction::Append)
                && option.get_value_parser().type_id() == value_parser!(PathBuf).type_id();
            let value = if joined.is_some() { None } else { words.next() };
            match value.as_deref().or(joined.map(OsStr::new)).filter(|_| is_a_list_of_paths) {
                Some(path) => call.extend(expanded(path).flat_map(|path| [name.into(), path])),
                None => call.extend([word].into_iter().chain(value)),
            }
        } else {
            call.extend(expanded(&word));
        }
    }
    call
}

pub fn is_a_pattern(path: &Path) -> bool {
    path.components().any(|part| pattern(part).is_some())
}

fn takes_a_value(option: &Arg, word: &str) -> bool {
    let names = [
        option.get_long().map(|it| format!("--{it}")),
        option.get_short().map(|it| format!("-{it}")),
    ];
    option.get_action().takes_values() && names.iter().flatten().any(|name| name == word)
}

fn pattern(part: Component<'_>) -> Option<&str> {
    let Component::Normal(name) = part else { return None };
    name.to_str().filter(|name| name.contains(['*', '?']))
}

/// What `word` matches, in order of name and without what is hidden, or else itself.
fn expanded(word: &OsStr) -> impl Iterator<Item = OsString> + use<> {
    let mut paths = Vec::from_iter(is_a_pattern(word.as_ref()).then(PathBuf::new));
    for part in Path::new(word).components() {
        paths = match pattern(part).map(WildMatch::new_case_insensitive) {
            Some(pattern) => paths.iter().flat_map(|folder| matches(folder, &pattern)).collect(),
            None => paths.iter().map(|folder| folder.join(part)).collect(),
        };
    }
    let mut paths: Vec<_> = paths.into_iter().map(reachable).filter(|it| it.exists()).collect();
    paths.extend(paths.is_empty().then(|| reachable(word.into())));
    // A match must not be taken for an option.
    let is_an_option = word.as_encoded_bytes().starts_with(b"-");
    paths.into_iter().map(move |path| {
        let has_a_dash = !is_an_option && path.as_os_str().as_encoded_bytes().starts_with(b"-");
        if has_a_dash { Path::new(".").join(path) } else { path }.into()
    })
}

fn matches(folder: &Path, pattern: &WildMatch) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let names =
        entries.map(|it| it.file_name()).filter(|it| pattern.matches(&it.to_string_lossy()));
    let mut paths: Vec<_> =
        names.map(|name| folder.join(name)).filter(|it| !is_hidden(it)).collect();
    paths.sort();
    paths
}
