// The sample station's own words and pictures, as a game would bring them to the tablet.

import { drawing } from "../tablet/icons.js";
import { translator } from "../tablet/words.js";
import { photo } from "./photos.js";

export const s = translator({
  map: ["Map of the station", "空间站地图"],
  otherLanguage: ["中文", "English"],
  you: ["You", "你"],
  lab: ["Lab", "实验室"],
  galley: ["Galley", "厨房"],
  dock: ["Dock", "船坞"],
  key: ["Keycard", "钥匙"],
  battery: ["Battery", "电池"],
  medkit: ["Medkit", "急救包"],
  "door.open": ["Door {id} is open.", "{id} 号门开着。"],
  "door.closed": ["Door {id} is closed.", "{id} 号门关着。"],
  "door.locked": ["Door {id} is locked.", "{id} 号门锁着。"],
  "light.on": ["{room}: light on.", "{room}的灯亮着。"],
  "light.off": ["{room}: light off.", "{room}的灯关着。"],
  pip: ["Pip, the lemon tree, is in the lab.", "柠檬树 Pip 在实验室里。"],

  "about.default": ["I run this station's doors, lights and stores. Ask, and watch the map. For a mystery, open Crew.", "空间站的门、灯和仓库都归我管。说一声，然后看地图。想破案，就打开船员群。"],
  "about.ada": ["Engineer. I have built a probe, and it needs a name.", "我是工程师。我造了一个探测器，它还缺个名字。"],
  "about.crew": ["A ten-minute mystery. The crew left on the shuttle last night, and something is missing.", "一桩十分钟的谜案。船员们昨晚乘穿梭机离开，却发现少了一样东西。"],

  OpenDoor: ["Open door {id}", "打开 {id} 号门"],
  CloseDoor: ["Close door {id}", "关闭 {id} 号门"],
  SetLight: ["{room} light on", "{room}开灯"],
  "SetLight.off": ["{room} light off", "{room}关灯"],
  GiveItem: ["Fetch: {item}", "领取{item}"],
  ListInventory: ["Check the inventory", "查看背包"],
  ListTasks: ["Show the tasks", "查看任务"],
  ReadLog: ["Read the log", "阅读日志"],
  JettisonCargo: ["Jettison the old cargo", "抛掉旧货物"],
  LaunchProbe: ["Launch “{name}” · {destination}", "发射“{name}” · {destination}"],
  "argument.name": ["Probe name", "探测器名称"],
  "argument.destination": ["Destination", "目的地"],
  "argument.days": ["Mission days", "飞行天数"],

  "say.door": ["Open door 1", "打开一号门"],
  "say.light": ["Turn on the lab light", "打开实验室的灯"],
  "say.tasks": ["What are my tasks?", "我有什么任务？"],
  "say.log": ["Read the log", "读一下日志"],
  "say.dock": ["Open door 3", "打开三号门"],
  "say.key": ["Give me the key", "给我钥匙"],
  "say.dockLight": ["Dock light on", "打开船坞的灯"],
  "say.cargo": ["Jettison the cargo", "抛掉货物"],
  "say.supplies": ["Give me two batteries", "给我两块电池"],
  "say.probe": ["Launch a probe", "发射探测器"],
});

export const ITEMS = {
  key: "M3 6h18v12H3zM3 10h18M6.5 14.5h4M17 14.5v.1",
  battery: "M7 6h10v15H7zM10 3h4v3h-4zM12.8 9.5l-2.3 4h3l-2.3 4",
  medkit: "M3 8h18v12H3zM9 8V5h6v3M12 11v6M9 14h6",
};

/** For `createTablet`. `facts()` gives the world as it stands. */
export function story(facts) {
  return {
    introduce: (contact) => s(`about.${contact}`),
    argument: (name) => s(`argument.${name}`),
    picture: photo,
    item: (name) => (Object.hasOwn(ITEMS, name) ? { name: s(name), icon: drawing(ITEMS[name]) } : null),

    label({ name, args }) {
      const values = { ...args, room: s(args.room) || args.room, item: s(args.item) || args.item };
      const label = s(name === "SetLight" && args.on === false ? "SetLight.off" : name, values);
      return label.includes("undefined") ? "" : label; // a refused call may lack its arguments
    },

    // The mystery has its story's buttons.
    suggest(contact) {
      if (contact !== "default" && contact !== "ada") return null;
      const { doors = {}, lights = {}, inventory = {}, cargo, probe } = facts();
      const wanted = contact === "ada" ? { probe: !probe, cargo: !cargo, tasks: true } : {
        door: doors[1] !== "open",
        light: lights.lab !== "on",
        dock: doors[3] !== "open",
        key: !inventory.key,
        dockLight: lights.dock !== "on",
        cargo: !cargo,
        supplies: !inventory.battery,
      };
      const next = Object.keys(wanted).filter((line) => wanted[line]);
      const reading = next[0] === "dock" && !inventory.key ? "log" : "tasks"; // the log says who has the key
      return (contact === "ada" ? next : [...next.slice(0, 2), reading]).map((line) => s(`say.${line}`));
    },
  };
}
