//! Keeps nice-plug 0.4.2 from crashing a VST3 host that does not feed the sidechain.
//!
//! JUCE hosts, pedalboard among them, give a bus that is switched off null channels, as VST3
//! allows, and the framework copies from them. It also reads a second bus from a host that passes
//! only one. It does cope with a bus that has no channel list, so it is shown that instead.

use std::sync::OnceLock;
use std::{mem, slice};

use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::{
    AudioBusBuffers, IAudioProcessor, IAudioProcessorVtbl, ProcessData,
};
use nice_plug::wrapper::vst3::vst3::Steinberg::{kInvalidArgument, tresult};

/// The framework's table of methods, and a copy with our [`process`] in it.
static TABLES: OnceLock<[IAudioProcessorVtbl; 2]> = OnceLock::new();

/// # Safety
///
/// `processor` is a live, unguarded instance of the plugin that no other thread has.
pub(super) unsafe fn install(processor: *mut IAudioProcessor) {
    // SAFETY: passed on to the caller. Every instance starts with the same table.
    unsafe {
        let theirs = *(*processor).vtbl;
        let [_, ours] = TABLES.get_or_init(|| [theirs, IAudioProcessorVtbl { process, ..theirs }]);
        (*processor).vtbl = ours;
    }
}

unsafe extern "system" fn process(this: *mut IAudioProcessor, data: *mut ProcessData) -> tresult {
    // SAFETY: the host's pointers are null or valid for this call.
    unsafe {
        let (Some([theirs, _]), Some(data)) = (TABLES.get(), data.as_ref()) else {
            return kInvalidArgument;
        };
        let mut inputs = readable(entries(data.inputs, data.numInputs));
        (theirs.process)(this, &mut ProcessData { inputs: inputs.as_mut_ptr(), ..*data })
    }
}

/// The main bus and the sidechain, each without a channel list unless all its channels are there.
///
/// # Safety
///
/// Each bus's channel list is null or as long as it says.
unsafe fn readable(buses: &[AudioBusBuffers]) -> [AudioBusBuffers; 2] {
    // SAFETY: passed on to the caller. All zeros is a bus with no channels and no list.
    unsafe {
        let is_whole = |bus: &AudioBusBuffers| {
            entries(bus.__field0.channelBuffers32, bus.numChannels).iter().all(|c| !c.is_null())
        };
        [0, 1].map(|index| buses.get(index).copied().filter(is_whole).unwrap_or(mem::zeroed()))
    }
}

/// # Safety
///
/// `list` is null, or has `count` entries that outlive `'a`.
unsafe fn entries<'a, T>(list: *const T, count: i32) -> &'a [T] {
    // SAFETY: passed on to the caller.
    if list.is_null() { &[] } else { unsafe { slice::from_raw_parts(list, count.max(0) as usize) } }
}

#[cfg(test)]
mod tests {
    use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::AudioBusBuffers__type0;

    use super::*;

    #[test]
    fn a_sidechain_that_is_absent_or_switched_off_has_no_channels() {
        let mut sample = 0.0_f32;
        let (mut on, mut off) = ([&raw mut sample; 2], [std::ptr::null_mut(); 2]);
        let [on, off] = [&mut on, &mut off].map(|channels| AudioBusBuffers {
            numChannels: 2,
            silenceFlags: 0,
            __field0: AudioBusBuffers__type0 { channelBuffers32: channels.as_mut_ptr() },
        });
        for (buses, expected) in [(&[on, on][..], [2, 2]), (&[on, off], [2, 0]), (&[on], [2, 0])] {
            // SAFETY: both lists have two entries.
            assert_eq!(unsafe { readable(buses) }.map(|bus| bus.numChannels), expected);
        }
    }
}
