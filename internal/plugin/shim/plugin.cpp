// The LLVM plugin: a machine pass that hands each function to rwc and applies the
// edits that come back. It decides nothing. ../protocol.go describes the messages.
#include "connection.h"
#include "describe.h"
#include "edit.h"

#include "llvm-c/Core.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include <mutex>

using namespace llvm;

namespace {

// This comes first: nothing else of LLVM's may be touched in another release.
const bool ReleaseChecked = [] {
  unsigned Major, Minor, Patch;
  LLVMGetVersion(&Major, &Minor, &Patch);
  if (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR) {
    fprintf(stderr, "rwc: error: the plugin is for LLVM %d.%d, and this is LLVM %u.%u\n", LLVM_VERSION_MAJOR,
            LLVM_VERSION_MINOR, Major, Minor);
    _exit(1);
  }
  return true;
}();

cl::list<std::string> Rules("rwc-rules", cl::desc("Apply these rules instead of the shipped ones"),
                            cl::value_desc("file or folder"));
cl::list<std::string> Flags("rwc-flag", cl::desc("Give rwc this flag"), cl::value_desc("flag"));
cl::opt<unsigned> Timeout("rwc-timeout", cl::desc("How long rwc may take over one function; 0 is for ever"),
                          cl::value_desc("seconds"), cl::init(60));

// One rwc serves the process, whose threads may each have a pipeline. It starts while the compiler reads its input.
std::mutex Lock;
rwc::Connection Server;
bool Greeted = false, Reported = false;

void greet(const TargetMachine &TM) {
  std::lock_guard Guard(Lock);
  if (std::exchange(Greeted, true))
    return;
  std::vector<std::string> Arguments{RWC_PLUGIN_ID};
  append_range(Arguments, Flags);
  Arguments.push_back("--");
  append_range(Arguments, Rules);
  Server.configure(Arguments, Timeout);
  const MCRegisterInfo &Regs = *TM.getMCRegisterInfo();
  Server.queueFields({RWC_PLUGIN_ID, utostr(TM.getMCInstrInfo()->getNumOpcodes()), utostr(Regs.getNumRegs()),
                      utostr(Regs.getNumSubRegIndices()), utostr(Regs.getNumRegClasses()), TM.getTargetTriple().str(),
                      TM.getTargetCPU().str(), TM.getTargetFeatureString().str()});
  Server.flush();
}

// The rules belong before si-shrink-instructions, but a pass can only be put after
// another. The one before is the dead-mi-elimination that follows si-fold-operands.
thread_local bool FollowsFolding = false;

template <typename Self> struct PassOf : MachineFunctionPass {
  static inline char ID = 0;
  PassOf() : MachineFunctionPass(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
};

struct Marker : PassOf<Marker> {
  Marker() { FollowsFolding = true; }
  bool runOnMachineFunction(MachineFunction &) override { return false; }
};

struct Rewrite : PassOf<Rewrite> {
  const bool IsActive = std::exchange(FollowsFolding, false);
  // Their memory serves one function after another.
  rwc::Numbering Numbers;
  std::string Body;

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    if (!IsActive)
      return PassOf::getAnalysisUsage(Usage);
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!IsActive || skipFunction(MF.getFunction()))
      return false;
    rwc::BodyWriter(MF, Numbers, Body).write();
    std::lock_guard Guard(Lock);
    Server.queueFields(rwc::describeHead(MF));
    Server.queue(Body);
    Server.flush();
    std::vector<uint8_t> Edits = Server.receive();
    if (!Server.Failure.empty() && !std::exchange(Reported, true))
      MF.getFunction().getContext().emitError("rwc: " + Server.Failure);
    rwc::Editor{MF, Numbers, Edits.data(), Edits.data() + Edits.size()}.run();
    if (!Edits.empty() && (is_contained(Flags, "-validate") || is_contained(Flags, "--validate")))
      MF.verify(nullptr, "After rwc's rules", &errs());
    return !Edits.empty();
  }
};

RegisterPass<Marker> RegisterMarker("rwc-marker", "Find the place for rwc's rules");
RegisterPass<Rewrite> RegisterRewrite("rwc", "Apply rwc's rules");

RegisterTargetPassConfigCallback AddPasses([](TargetMachine &TM, PassManagerBase &, TargetPassConfig *Config) {
  if (!TM.getTargetTriple().isAMDGCN())
    return;
  // This lets rwc load its rules while LLVM works on the IR.
  greet(TM);
  const PassInfo *Folding = PassRegistry::getPassRegistry()->getPassInfo(StringRef("si-fold-operands"));
  Config->insertPass(Folding->getTypeInfo(), &Marker::ID);
  Config->insertPass(&DeadMachineInstructionElimID, &Rewrite::ID);
});

} // namespace

// With this, lld's --load-pass-plugin loads the file too, for code that is generated at link time.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rwc", RWC_PLUGIN_ID, [](PassBuilder &) {}};
}
