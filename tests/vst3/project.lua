-- Makes an Ardour project with an empty stereo track, and Songscore on the master bus.
-- Arguments: the project's folder, its sample rate, and anything for a second track, which feeds
-- only the sidechain.
AudioEngine:set_backend("None (Dummy)", "", "")
local project = create_session(arg[1], "song", tonumber(arg[2]))
local function add_track(name)
  return project:new_audio_track(2, 2, nil, 1, name, ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal, true):front()
end
add_track("Mix")

local plugin = ARDOUR.LuaAPI.new_plugin(project, "Songscore", ARDOUR.PluginType.VST3, "")
assert(not plugin:isnil(), "Ardour did not find the plugin")
assert(project:master_out():add_processor_by_index(plugin, 0, nil, true) == 0)

if arg[3] then
  local output = add_track("Vocals"):output()
  sleep(1)
  output:disconnect_all(nil)
  assert(project:master_out():add_sidechain(plugin))
  local sidechain = plugin:to_insert():sidechain_input()
  for channel = 0, sidechain:n_ports():n_audio() - 1 do
    assert(output:audio(channel):connect(sidechain:audio(channel):name()) == 0)
  end
  local songscore = plugin:to_insert():plugin(0)
  for index = 0, songscore:parameter_count() - 1 do
    if songscore:parameter_label(index) == "Vocal sidechain" then
      assert(ARDOUR.LuaAPI.set_processor_param(plugin, index, 1))
    end
  end
end

-- A project that is saved at once can export as silence.
sleep(1)
project:save_state("", false, false, false, false, false)
close_session()
