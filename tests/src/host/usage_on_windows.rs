//! What this process uses, as Windows counts it.

#![allow(unsafe_code, reason = "it asks Windows")]

use std::process;

use windows_sys::Win32::Foundation::CloseHandle;
use windows_sys::Win32::System::Diagnostics::ToolHelp::*;
use windows_sys::Win32::System::Memory::*;

/// How many threads it has.
pub fn threads() -> usize {
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the entry has the size that it says, and the list is ours to close.
    unsafe {
        let list = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
        assert_ne!(Process32FirstW(list, &mut entry), 0);
        while entry.th32ProcessID != process::id() {
            assert_ne!(Process32NextW(list, &mut entry), 0);
        }
        CloseHandle(list);
    }
    entry.cntThreads as usize
}

/// What has been allocated and not freed, in MB. It leaves out what the allocator keeps for later.
pub fn allocated_mb() -> f64 {
    const IN_USE: u16 = 4;
    let (mut block, mut bytes) = (PROCESS_HEAP_ENTRY::default(), 0.0);
    // SAFETY: the heap is locked while it is walked.
    unsafe {
        let heap = GetProcessHeap();
        HeapLock(heap);
        while HeapWalk(heap, &mut block) != 0 {
            bytes += if block.wFlags & IN_USE == 0 { 0.0 } else { f64::from(block.cbData) };
        }
        HeapUnlock(heap);
    }
    bytes * 1e-6
}
