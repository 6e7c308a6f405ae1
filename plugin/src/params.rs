//! The host's view of the plugin: its parameters, and the state that it saves beside them.

use std::sync::Arc;

use nice_plug::prelude::*;

use crate::{Fields, Link, Switch};

pub(crate) struct Parameters {
    link: Arc<Link>,
    switches: [(&'static str, Switch, BoolParam); 3],
    /// Flipped to tell the host that there is something to save, which nothing else does.
    pub touch: BoolParam,
}

impl Parameters {
    pub fn new(link: &Arc<Link>) -> Self {
        // All can be automated, because Ardour lists no parameter that cannot.
        let switches = [
            ("hold", Switch::Hold, "Hold"),
            ("sidechain", Switch::Sidechain, "Vocal sidechain"),
            ("bounces", Switch::ScoreBounces, "Score bounces"),
        ];
        let switches = switches.map(|(id, switch, name)| {
            let (param, link) = (BoolParam::new(name, link.is_on(switch)), link.clone());
            (id, switch, param.with_callback(Arc::new(move |is_on| link.set(switch, is_on))))
        });
        Self { link: link.clone(), switches, touch: BoolParam::new("Changed", false).hide() }
    }

    pub fn of(&self, switch: Switch) -> Option<&BoolParam> {
        self.switches.iter().find(|entry| entry.1 == switch).map(|entry| &entry.2)
    }
}

// Not derived: a derived field that does not parse is dropped, and lost at the next save.
#[allow(unsafe_code)]
// SAFETY: the pointers are into `self`, which the framework keeps in an `Arc` while it uses them.
unsafe impl Params for Parameters {
    fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        let all = self.switches.iter().map(|(id, _, param)| (*id, param));
        let all = all.chain([("touch", &self.touch)]);
        all.map(|(id, param)| (id.into(), param.as_ptr(), String::new())).collect()
    }

    fn serialize_fields(&self) -> Fields {
        self.link.save()
    }

    fn deserialize_fields(&self, fields: &Fields) {
        self.link.load(fields);
    }
}
