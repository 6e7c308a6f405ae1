-- Makes an Ardour project with one empty stereo track, and Songscore on the master bus.
-- Arguments: the project's folder, and its sample rate.
AudioEngine:set_backend("None (Dummy)", "", "")
local project = create_session(arg[1], "song", tonumber(arg[2]))
project:new_audio_track(2, 2, nil, 1, "Mix", ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, true)

local plugin = ARDOUR.LuaAPI.new_plugin(project, "Songscore", ARDOUR.PluginType.VST3, "")
assert(not plugin:isnil(), "Ardour did not find the plugin")
assert(project:master_out():add_processor_by_index(plugin, 0, nil, true) == 0)

-- A project that is saved at once can export as silence.
sleep(1)
project:save_state("", false, false, false, false, false)
close_session()
